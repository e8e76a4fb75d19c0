package io.sluice.driver.result;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** What a result set needs of the statement that made it. */
public interface ResultOwner {
  /** The owner of a result set that no statement made. */
  ResultOwner NONE =
      new ResultOwner() {
        @Override
        public @Nullable Statement statement() {
          return null;
        }

        @Override
        public void resultClosed(ResultSet result) {}
      };

  @Nullable Statement statement();

  void resultClosed(ResultSet result) throws SQLException;
}
