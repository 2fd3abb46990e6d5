//! The manual's commands and manifests work. A word after a block's `sh` says which test runs it.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use crate::sandbox::{FIRESTEEL, Finished, Sandbox, names};
use crate::{assert_contains, examples, repository};

/// The opening line, less the fence, and the content of every block.
fn blocks() -> Vec<(String, String)> {
    let pages = names(&repository().join("docs"))
        .into_iter()
        .filter(|name| name.ends_with(".md"))
        .map(|name| format!("docs/{name}"));
    let pages = ["README.md".to_owned()]
        .into_iter()
        .chain(pages)
        .map(|page| fs::read_to_string(repository().join(page)).unwrap());
    pages.flat_map(|page| blocks_of(&page)).collect()
}

fn blocks_of(page: &str) -> Vec<(String, String)> {
    let split = |block: &str| {
        block.split_once('\n').map(|(kind, content)| (kind.to_owned(), content.to_owned())).unwrap()
    };
    page.split("```").skip(1).step_by(2).map(split).collect()
}

/// The guide as one script, which writes each of its files where the text says.
pub fn guide() -> String {
    let step = |(kind, content): (String, String)| {
        let files = [("rust", "src/main.rs"), ("dockerfile", "Dockerfile"), ("yaml", "my-job.yaml")];
        let file = files.into_iter().find(|(known, _)| *known == kind);
        file.map_or(content.clone(), |(_, name)| format!("cat >{name} <<'END'\n{content}END\n"))
    };
    blocks_of(&fs::read_to_string(repository().join("docs/first-job.md")).unwrap())
        .into_iter()
        .map(step)
        .collect()
}

pub fn commands(tag: &str) -> String {
    let script: String = blocks()
        .into_iter()
        .filter(|(kind, _)| *kind == format!("sh {tag}"))
        .map(|(_, content)| content)
        .collect();
    assert!(!script.is_empty(), "no block is tagged {tag}");
    script
}

/// A folder with the parts of the repository that the manual's commands name.
pub fn checkout() -> Sandbox {
    let sandbox = Sandbox::new();
    ["charts", "crds", "manifests"]
        .iter()
        .for_each(|name| symlink(repository().join(name), sandbox.path(name)).unwrap());
    sandbox
}

#[test]
fn every_block_of_commands_is_run_by_something() {
    // The `suite` blocks start the tests and the benchmarks, and `tests/run` runs the README's first.
    let tags = ["sh local", "sh cluster", "sh migration", "sh upgrade", "sh guide", "sh suite"];
    for (kind, content) in
        blocks().iter().filter(|(kind, _)| kind.starts_with("sh") || kind == "bash" || kind == "console")
    {
        assert!(tags.contains(&kind.as_str()), "{content}");
    }
}

#[test]
#[ignore = "needs R with SparkR"]
fn the_local_commands_work() {
    let sandbox = checkout();
    let script = blocks().into_iter().find(|(kind, _)| kind == "r").unwrap().1;
    sandbox.write("job.R", script);
    let path =
        format!("{}:{}", Path::new(FIRESTEEL).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let output = Finished::run(
        sandbox.command("bash").env("PATH", path).args(["-euo", "pipefail", "-c", &commands("local")]),
        "",
    )
    .output();
    assert_contains(&output, &examples::top_words(10));
    assert_contains(&output, "|  4| -5.6|");
    assert_contains(&output, "[1] 1 4 9");
}

#[test]
fn the_manifests_are_valid() {
    let manifests: Vec<_> = blocks()
        .into_iter()
        .filter(|(kind, content)| kind == "yaml" && content.starts_with("apiVersion"))
        .collect();
    assert!(!manifests.is_empty());
    for (_, manifest) in manifests {
        Finished::run(Sandbox::new().command(FIRESTEEL).args(["validate", "-"]), &manifest).output();
    }
}
