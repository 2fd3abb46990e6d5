import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.Locale;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

/** The same job as main.rs. Takes the input, the number of partitions and the number of runs. */
public class WordCount {
    /** Splits at ASCII white space, with no regular expression. */
    static Iterator<Tuple2<String, Long>> words(String line) {
        var words = new ArrayList<Tuple2<String, Long>>();
        for (int start = 0, end = 0; end <= line.length(); end++) {
            char next = end < line.length() ? line.charAt(end) : ' ';
            if (next == ' ' || next == '\t' || next == '\f') {
                if (end > start) {
                    words.add(new Tuple2<>(line.substring(start, end), 1L));
                }
                start = end + 1;
            }
        }
        return words.iterator();
    }

    static long[] digest(Tuple2<String, Long> counted) {
        long hash = 0;
        for (byte next : counted._1.getBytes(StandardCharsets.UTF_8)) {
            hash = hash * 1_000_003 + (next & 0xff);
        }
        return new long[] {1, counted._2, hash * counted._2};
    }

    public static void main(String[] arguments) {
        int partitions = Integer.parseInt(arguments[1]);
        try (var spark = new JavaSparkContext(new SparkConf())) {
            for (int run = 0; run < Integer.parseInt(arguments[2]); run++) {
                long start = System.nanoTime();
                long[] answer = spark.textFile(arguments[0], partitions)
                    .flatMapToPair(WordCount::words)
                    .reduceByKey(Long::sum)
                    .map(WordCount::digest)
                    .reduce((a, b) -> new long[] {a[0] + b[0], a[1] + b[1], a[2] + b[2]});
                double seconds = (System.nanoTime() - start) / 1e9;
                System.out.printf(Locale.ROOT, "%.3f\t%d/%d/%x%n", seconds, answer[0], answer[1], answer[2]);
            }
        }
    }
}
