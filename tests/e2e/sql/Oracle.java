import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.*;
import org.apache.spark.sql.catalyst.FunctionIdentifier;

/** Answers each statement, a JSON string on a line, as Apache Spark does. Every value is cast to a string. */
public class Oracle {
  public static void main(String[] arguments) throws Exception {
    var out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    System.setOut(System.err);
    var spark = SparkSession.builder().master("local[1]").config("spark.ui.enabled", false)
        .config("spark.log.level", "OFF").config("spark.sql.session.timeZone", "UTC")
        .config("spark.sql.shuffle.partitions", 1).config("spark.sql.adaptive.enabled", false).getOrCreate();
    var json = new ObjectMapper();
    var in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = in.readLine()) != null; ) {
      Object answer;
      try {
        var text = json.readValue(line, String.class);
        answer = Map.of("Ok", text.equals("EXAMPLES") ? examples(spark) : table(spark.sql(text)));
      } catch (Exception | AssertionError error) {
        answer = Map.of("Err", String.valueOf(error.getMessage()).lines().findFirst().orElse(""));
      }
      out.println(json.writeValueAsString(answer));
    }
    System.exit(0);
  }

  static Object table(Dataset<Row> frame) {
    var fields = frame.schema().fields();
    var names = IntStream.range(0, fields.length).mapToObj(index -> "c" + index).toArray(String[]::new);
    var texts = Arrays.stream(names).map(name -> functions.col(name).cast("string")).toArray(Column[]::new);
    var rows = frame.toDF(names).select(texts).collectAsList().stream()
        .map(row -> IntStream.range(0, row.size()).mapToObj(row::getString).toList()).toList();
    var types = Arrays.stream(fields).map(field -> field.dataType().catalogString()).toList();
    return Map.of("names", frame.columns(), "types", types, "rows", rows);
  }

  /** The name, the group and the examples that DESCRIBE FUNCTION EXTENDED prints for each function. */
  static Object examples(SparkSession spark) {
    var catalog = spark.sessionState().catalog();
    var rows = spark.sql("SHOW SYSTEM FUNCTIONS").collectAsList().stream().map(row -> new FunctionIdentifier(row.getString(0)))
        .filter(name -> catalog.isBuiltinFunction(name)).map(name -> {
          var info = catalog.lookupFunctionInfo(name);
          return List.of(name.funcName(), info.getGroup(), info.getExamples());
        }).toList();
    return Map.of("names", List.of(), "types", List.of(), "rows", rows);
  }
}
