package io.sluice.tck.jdbc;

import static io.sluice.tck.Results.assertFails;
import static io.sluice.tck.Results.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.tck.Results;
import io.sluice.tck.jdbc.Server.Reach;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.JDBCType;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What metadata says of functions and escapes, held against what they do. */
class FunctionListingsTest {
  private static final String TIME = "{ts '2024-02-29 13:14:15'}";

  /** Each escape's call, and after an arrow its value. */
  private static final String ESCAPES =
      """
      ABS(-2)>2; ACOS(1)>0.0; ASIN(0)>0.0; ATAN(0)>0.0; ATAN2(0, 1)>0.0; CBRT(8)>2.0; CEILING(1.5)>2
      COS(0)>1.0; COT(1) BETWEEN 0.64 AND 0.65>true; DEGREES(0)>0.0; EXP(0)>1.0; FLOOR(1.5)>1
      LOG(1)>0.0; LOG10(100)>2.0; MOD(7, 4)>3; PI()>3.141592653589793; POWER(2, 3)>8.0
      RADIANS(0)>0.0; RAND(1) < 1>true; ROUND(15, -1)>20; SIGN(-3)>-1; SIN(0)>0.0; SQRT(9)>3.0
      TAN(0)>0.0; TRUNCATE(15, -1)>10
      ASCII('a')>97; CHAR(97)>a; CONCAT('a', 'b')>ab; INSERT('abcd', 2, 2, 'x')>axd; LCASE('A')>a
      LEFT('abc', 2)>ab; LENGTH(' a ')>2; LOCATE('b', 'abab', 3)>4; LTRIM(' a')>a; REPEAT('a', 2)>aa
      REPLACE('ab', 'a', 'c')>cb; RIGHT('abc', 1)>c; RTRIM('a ')>a; SPACE(2) || 'a'>  a
      SUBSTRING('abc', 2, 1)>b; UCASE('a')>A
      CURDATE() IS NULL>false; CURTIME() IS NULL>false; NOW() IS NULL>false; DAYNAME(T)>Thursday
      DAYOFMONTH(T)>29; DAYOFWEEK(T)>5; DAYOFYEAR(T)>60; HOUR(T)>13; MINUTE(T)>14; MONTH(T)>2
      MONTHNAME({d '2024-02-29'})>February; QUARTER(T)>1; SECOND(T)>15; WEEK(T)>9; YEAR(T)>2024
      TIMESTAMPADD(SQL_TSI_DAY, 1, T)>2024-03-01 13:14:15.000; TIMESTAMPDIFF(SQL_TSI_HOUR, T, T)>0
      TO_TIMESTAMP(60)>1970-01-01 00:01:00.000
      CONVERT('12', SQL_BIGINT) + 1>13; IFNULL(NULL, 2)>2
      """;

  private static Server server;
  private static Connection connection;

  @BeforeAll
  static void start() throws SQLException {
    server = new Server(Reach.EMBEDDED, "CREATE STREAM raw () WITH (TYPE='memory')");
    connection = server.connection();
  }

  @AfterAll
  static void stop() throws Exception {
    server.close();
  }

  @Test
  void everyListedEscapeGivesItsValue() throws SQLException {
    DatabaseMetaData metadata = connection.getMetaData();
    List<String[]> samples =
        Stream.of(ESCAPES.strip().split("; |\n")).map(sample -> sample.split(">")).toList();

    assertThat(samples.stream().map(sample -> sample[0].split("\\(")[0]))
        .containsExactlyInAnyOrder(
            String.join(
                    ",",
                    metadata.getNumericFunctions(),
                    metadata.getStringFunctions(),
                    metadata.getTimeDateFunctions(),
                    metadata.getSystemFunctions())
                .split(","));
    String calls =
        samples.stream()
            .map(sample -> "{fn " + sample[0].replace(")", ")}").replaceAll("\\bT\\b", TIME))
            .collect(Collectors.joining(", "));
    assertThat(rows(connection, "SELECT " + calls).get(0).split("\\|"))
        .containsExactlyElementsOf(samples.stream().map(sample -> sample[1]).toList());
  }

  @Test
  void anEscapeIsAnOrdinaryCall() throws SQLException {
    assertThat(
            Results.columns(
                connection
                    .prepareStatement(
                        "SELECT STREAM {fn ucase(a)}, {fn SQRT({fn ABS(b)})} r FROM raw")
                    .getMetaData()))
        .containsExactly("{fn ucase(a)} STRING", "r FLOAT");
    assertFails("42000", () -> rows(connection, "SELECT {fn SOUNDEX('a')}"))
        .hasMessageContaining("there is no function 'SOUNDEX'");
    assertFails("42000", () -> rows(connection, "SELECT {fn INSERT('a')}"))
        .hasMessageContaining("is 1, but must be 4");
  }

  @Test
  void everyConversionThatIsPromisedIsPlanned() throws SQLException {
    DatabaseMetaData metadata = connection.getMetaData();
    List<String> conversions = new ArrayList<>();
    for (JDBCType from : JDBCType.values()) {
      for (JDBCType to : JDBCType.values()) {
        if (metadata.supportsConvert(from.getVendorTypeNumber(), to.getVendorTypeNumber())) {
          conversions.add("{fn CONVERT({fn CONVERT(NULL, SQL_%s)}, SQL_%s)}".formatted(from, to));
        }
      }
    }

    assertThat(
            connection
                .prepareStatement("SELECT " + String.join(", ", conversions))
                .getMetaData()
                .getColumnCount())
        .isEqualTo(conversions.size())
        .isGreaterThan(100);
  }

  @Test
  void listsEveryFunctionOfTheManual() throws SQLException, IOException {
    String manual = Files.readString(Path.of("../docs/sql.md"));
    String table = manual.substring(manual.indexOf("| Numbers |"), manual.indexOf("| Choice |"));
    List<String> documented =
        Pattern.compile("`([A-Z_0-9]+)[`(]")
            .matcher(table)
            .results()
            .map(match -> match.group(1))
            .filter(name -> !name.matches(".?LIKE"))
            .toList();

    assertThat(rows(connection.getMetaData().getFunctions(null, null, "%"), "FUNCTION_NAME"))
        .isSortedAccordingTo(String.CASE_INSENSITIVE_ORDER)
        .doesNotHaveDuplicates()
        .containsAll(documented)
        .contains("COUNT", "APPROX_PERCENTILE", "LAG", "COALESCE");
  }

  @Test
  void aFunctionTakesAndGivesTheListedTypes() throws SQLException {
    Set<String> withOwnSyntax =
        Set.of(
            "POSITION",
            "OVERLAY",
            "ROW_NUMBER",
            "RANK",
            "DENSE_RANK",
            "PERCENT_RANK",
            "CUME_DIST",
            "NTILE");
    Map<String, List<String>> signatures = new LinkedHashMap<>();
    for (String row :
        rows(
            connection.getMetaData().getFunctionColumns(null, "", null, null),
            "FUNCTION_NAME",
            "TYPE_NAME",
            "REMARKS")) {
      String[] cells = row.split("\\|");
      if (!cells[2].equals("May be left out")) {
        signatures.computeIfAbsent(cells[0], name -> new ArrayList<>()).add(cells[1]);
      }
    }
    signatures.values().removeIf(types -> types.toString().contains("ANY"));
    signatures.keySet().removeAll(withOwnSyntax);
    signatures.keySet().removeAll(Set.of("DATE_TRUNC", "LISTAGG", "STRING_AGG"));
    List<String> calls = new ArrayList<>();
    List<String> expected = new ArrayList<>();
    signatures.forEach(
        (name, types) -> {
          String arguments =
              types.stream()
                  .skip(1)
                  .map(type -> "CAST(x AS " + type + ")")
                  .collect(Collectors.joining(", "));
          calls.add("%s(%s) AS \"%s\"".formatted(name, arguments, name));
          expected.add(name + " " + types.get(0));
        });

    assertThat(
            Results.columns(
                connection
                    .prepareStatement("SELECT STREAM " + String.join(", ", calls) + " FROM raw")
                    .getMetaData()))
        .hasSizeGreaterThan(80)
        .containsExactlyElementsOf(expected);
  }
}
