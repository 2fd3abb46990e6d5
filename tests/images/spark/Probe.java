import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/** Prints what its driver and an executor were given, and ends once the file /tmp/go exists. */
public class Probe {
    public static void main(String[] arguments) throws Exception {
        try (var spark = new JavaSparkContext(new SparkConf())) {
            System.out.println("arguments " + List.of(arguments));
            System.out.println("setting " + spark.getConf().get("spark.probe", "").replace("\n", "<newline>"));
            System.out.println("default " + spark.getConf().get("spark.probe.default", ""));
            System.out.println("options " + System.getProperty("first") + " " + System.getProperty("second"));
            var seen = spark.parallelize(List.of(1), 1)
                .map(task -> System.getenv("GREETING") + " " + Files.readString(Path.of("/etc/probe/name")));
            System.out.println("executor " + seen.first());
            while (!Files.exists(Path.of("/tmp/go"))) {
                Thread.sleep(100);
            }
        }
    }
}
