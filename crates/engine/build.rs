//! Generates the gRPC clients and servers. Their messages are the serde types in `src/rpc/messages.rs`.

use tonic_build::manual::{Builder, Method, MethodBuilder, Service, ServiceBuilder};

fn service(name: &str) -> ServiceBuilder {
    Service::builder().package("firesteel").name(name)
}

fn method(name: &str, route: &str, input: &str, output: &str) -> MethodBuilder {
    Method::builder()
        .name(name)
        .route_name(route)
        .input_type(format!("crate::rpc::messages::{input}"))
        .output_type(format!("crate::rpc::messages::{output}"))
        .codec_path("crate::rpc::codec::Postcard")
}

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let driver = service("Driver")
        .method(method("attach", "Attach", "Update", "Command").client_streaming().server_streaming().build())
        .method(method("locate", "Locate", "Locate", "Located").build())
        .method(method("slice", "Slice", "SliceId", "Slice").build())
        .method(method("file", "File", "FilePiece", "Slice").build())
        .method(method("holders", "Holders", "SliceId", "Holders").build());
    let blocks = service("Blocks")
        .method(method("fetch", "Fetch", "Fetch", "Segment").server_streaming().build())
        .method(method("borrow", "Borrow", "SliceId", "Slice").server_streaming().build());
    Builder::new().build_transport(false).compile(&[driver.build(), blocks.build()]);
}
