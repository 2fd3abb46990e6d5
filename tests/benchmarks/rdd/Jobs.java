import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.stream.StreamSupport;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

/** The jobs of jobs.rs, with the arguments and the output of main.rs. */
public class Jobs {
    static final long RECORDS = 2_000_000;
    static final long PAGES = 100_000;
    static final long PRIME = 1_000_003;

    static JavaSparkContext spark;
    static long scale;
    static int partitions;
    static JavaRDD<Tuple2<Long, String>> rows;

    public static void main(String[] arguments) throws IOException {
        spark = new JavaSparkContext(new SparkConf());
        scale = Long.parseLong(arguments[2]);
        partitions = Integer.parseInt(arguments[3]);
        for (int run = 0; run < Integer.parseInt(arguments[4]); run++) {
            long start = System.nanoTime();
            long[] answer = switch (arguments[0]) {
                case "word-count" -> wordCount(arguments[1]);
                case "sort" -> sort();
                case "group-by-key" -> groupByKey();
                case "join" -> join();
                case "page-rank" -> pageRank();
                case "k-means" -> kMeans();
                case "empty-tasks" -> total(numbers(10_000, (int) scale * 10_000).map(n -> new long[] {1, n, 0}));
                case "checkpoint-write" -> checkpointWrite();
                case "checkpoint-read" -> checkpointRead();
                default -> throw new IllegalArgumentException("there is no job " + arguments[0]);
            };
            System.out.printf(Locale.ROOT, "%.3f\t%s%n", (System.nanoTime() - start) / 1e9, Arrays.toString(answer));
            if (rows == null) {
                spark.getPersistentRDDs().values().forEach(rdd -> rdd.unpersist(true));
            }
        }
        var peaks = new HashMap<>(numbers(64, 64).mapToPair(n -> peak()).collectAsMap());
        peaks.put(peak()._1, peak()._2);
        System.out.println(peaks.values().stream().mapToLong(n -> n).sum() / 1000);
        spark.stop();
    }

    /** This process's id, and its peak memory in kilobytes. */
    static Tuple2<Long, Long> peak() throws IOException {
        String rest = Files.readString(Path.of("/proc/self/status")).split("VmHWM:")[1];
        return new Tuple2<>(ProcessHandle.current().pid(), Long.parseLong(rest.trim().split(" ")[0]));
    }

    static long mix(long n) {
        n *= 0x2545f4914f6cdd1dL;
        return ((n ^ (n >> 29)) * 0x2545f4914f6cdd1dL >> 32) & 0x7fffffff;
    }

    /** Adds into the first. */
    static long[] add(long[] a, long[] b) {
        for (int index = 0; index < a.length; index++) {
            a[index] += b[index];
        }
        return a;
    }

    static long[] total(JavaRDD<long[]> digests) {
        return digests.reduce(Jobs::add);
    }

    static JavaRDD<Long> numbers(long count, int slices) {
        return spark.sc().range(0, scale * count, 1, slices).toJavaRDD().map(n -> (Long) n);
    }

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

    static long[] wordCount(String text) {
        return total(spark.textFile(text, partitions).flatMapToPair(Jobs::words).reduceByKey(Long::sum).map(counted -> {
            long hash = 0;
            for (byte next : counted._1.getBytes(StandardCharsets.UTF_8)) {
                hash = hash * PRIME + (next & 0xff);
            }
            return new long[] {1, counted._2, hash * counted._2};
        }));
    }

    static long[] sort() {
        var sorted = numbers(RECORDS, partitions).mapToPair(n -> new Tuple2<>(mix(n), n)).sortByKey();
        var hashes = sorted.mapPartitions(pairs -> {
            long count = 0, power = 1, hash = 0;
            for (; pairs.hasNext(); count++, power *= PRIME) {
                hash = hash * PRIME + pairs.next()._1;
            }
            return List.of(new long[] {count, power, hash}).iterator();
        });
        return hashes.collect().stream()
            .reduce((a, b) -> new long[] {a[0] + b[0], a[1] * b[1], a[2] * b[1] + b[2]})
            .orElseThrow();
    }

    static long[] groupByKey() {
        long keys = scale * RECORDS / 20;
        var groups = numbers(RECORDS, partitions).mapToPair(n -> new Tuple2<>(mix(n) % keys, n)).groupByKey();
        return total(groups.map(group -> {
            long count = 0, sum = 0;
            for (long value : group._2) {
                count++;
                sum += value;
            }
            return new long[] {1, count, group._1 * sum};
        }));
    }

    static long[] join() {
        long keys = scale * RECORDS / 4;
        var facts = numbers(RECORDS, partitions).mapToPair(n -> new Tuple2<>(mix(n) % keys, n));
        var joined = facts.join(numbers(RECORDS / 4, partitions).mapToPair(n -> new Tuple2<>(n, mix(n))));
        return total(joined.values().map(pair -> new long[] {1, pair._1, pair._1 * pair._2}));
    }

    static long[] pageRank() {
        long pages = scale * PAGES;
        var links = numbers(10 * PAGES, partitions)
            .mapToPair(n -> new Tuple2<>(n % pages, mix(n) % pages))
            .groupByKey()
            .mapValues(targets -> StreamSupport.stream(targets.spliterator(), false).mapToLong(n -> n).toArray())
            .cache();
        var ranks = links.mapValues(targets -> 1_000_000L);
        for (int round = 0; round < 5; round++) {
            var shares = links.join(ranks).values().flatMapToPair(page -> {
                var given = new ArrayList<Tuple2<Long, Long>>(page._1.length);
                for (long target : page._1) {
                    given.add(new Tuple2<>(target, page._2 / page._1.length));
                }
                return given.iterator();
            });
            ranks = shares.reduceByKey(Long::sum).mapValues(sum -> 150_000 + sum * 85 / 100);
        }
        return total(ranks.map(page -> new long[] {1, page._2, page._1 * page._2}));
    }

    static JavaRDD<Tuple2<Long, String>> newRows() {
        return numbers(RECORDS / 2, partitions).map(n -> new Tuple2<>(n, "user-" + mix(n) + "@example.org"));
    }

    static long[] checkpointWrite() {
        if (rows == null) {
            rows = newRows().cache();
        }
        var saved = rows.map(row -> row);
        saved.checkpoint();
        return new long[] {saved.count(), 0, 0};
    }

    static long[] checkpointRead() {
        if (rows == null) {
            rows = newRows();
            rows.checkpoint();
        }
        return total(rows.map(row -> new long[] {1, row._1, row._2.length()}));
    }

    static long[] point(long n) {
        var point = new long[8];
        Arrays.setAll(point, axis -> mix(8 * n + axis) % 1000);
        return point;
    }

    /** The nearest centre's index, and the point with a count of 1 after it. */
    static Tuple2<Integer, long[]> assign(long[][] centres, long[] point) {
        int nearest = 0;
        long least = Long.MAX_VALUE;
        for (int index = 0; index < centres.length; index++) {
            long distance = 0;
            for (int axis = 0; axis < 8; axis++) {
                long gap = centres[index][axis] - point[axis];
                distance += gap * gap;
            }
            if (distance < least) {
                least = distance;
                nearest = index;
            }
        }
        var counted = Arrays.copyOf(point, 9);
        counted[8] = 1;
        return new Tuple2<>(nearest, counted);
    }

    static long[] kMeans() {
        var points = numbers(RECORDS / 2, partitions).map(Jobs::point).cache();
        var centres = new long[10][];
        Arrays.setAll(centres, Jobs::point);
        for (int round = 0; round < 10; round++) {
            for (var sum : points.mapToPair(point -> assign(centres, point)).reduceByKey(Jobs::add).collect()) {
                Arrays.setAll(centres[sum._1], axis -> sum._2[axis] / sum._2[8]);
            }
        }
        long[] all = Arrays.stream(centres).flatMapToLong(Arrays::stream).toArray();
        return new long[] {10, Arrays.stream(all).sum(), Arrays.stream(all).reduce(0, (hash, next) -> hash * PRIME + next)};
    }
}
