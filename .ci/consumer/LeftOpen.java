import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** Returns from main while an embedded engine has a source, a sink and a query open. */
public final class LeftOpen {
  public static void main(String[] arguments) throws SQLException {
    Statement statement = DriverManager.getConnection(arguments[0]).createStatement();
    statement.execute("CREATE STREAM s (device STRING) WITH (DATASOURCE='sensors/+', RETAIN=10)");
    statement.execute("CREATE SINK k WITH (TYPE='mqtt', DATASOURCE='copies')");
    statement.execute("CREATE QUERY q AS INSERT INTO k SELECT STREAM device FROM s");
    statement.execute("CREATE STREAM copies (device STRING) WITH (DATASOURCE='copies')");
    ResultSet rows =
        statement.executeQuery("SELECT STREAM APPROX_COUNT_DISTINCT(device) FROM copies");
    rows.next();
    System.out.println("Devices: " + rows.getLong(1));
  }
}
