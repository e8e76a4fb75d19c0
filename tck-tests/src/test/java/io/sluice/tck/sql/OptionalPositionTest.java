package io.sluice.tck.sql;

import static io.sluice.tck.Results.assertFails;
import static io.sluice.tck.Results.take;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The ways in which a program says that it may have no position yet. */
class OptionalPositionTest {
  @Test
  void eachIsABoundAndNotOnlyAFilter() throws SQLException {
    try (Database database = new Database()) {
      database.run(
          "CREATE STREAM s (v BIGINT) WITH (TYPE='memory')",
          "CREATE SUBSCRIPTION q AS SELECT STREAM v FROM s",
          "INSERT INTO s VALUES (1), (2), (3)",
          "ACKNOWLEDGE q TO 2");
      String select = "SELECT STREAM v FROM q WHERE ";
      PreparedStatement either =
          database.connection().prepareStatement(select + "? IS NULL OR _position > ?");
      PreparedStatement orZero =
          database.connection().prepareStatement(select + "_position > COALESCE(?, 0)");

      for (long missed : List.of(1L, 4L)) {
        either.setLong(1, missed);
        either.setLong(2, missed);
        assertFails("72000", either::executeQuery);
      }
      either.setNull(1, Types.BIGINT);
      either.setNull(2, Types.BIGINT);
      assertThat(take(either.executeQuery(), 1)).containsExactly("3");
      orZero.setNull(1, Types.BIGINT);
      assertFails("72000", orZero::executeQuery).hasMessageContaining("positions 1 to 2");
    }
  }
}
