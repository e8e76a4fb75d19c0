package io.sluice.tck.jdbc;

import static io.sluice.tck.Patience.await;
import static io.sluice.tck.Results.assertFails;
import static io.sluice.tck.Results.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.sluice.jdbc.SluiceConnection;
import io.sluice.tck.jdbc.Server.Reach;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class HikariTest {
  private static final String STREAM = "CREATE STREAM s (v BIGINT) WITH (TYPE='memory')";

  @ParameterizedTest
  @EnumSource
  void aConnectionReturnedWithAnOpenStreamFreesIt(Reach reach) throws Exception {
    try (Server server = new Server(reach, STREAM)) {
      Connection pooled = poolOfOne(server).getConnection();
      ResultSet rows = pooled.createStatement().executeQuery("SELECT STREAM v FROM s");
      assertThat(server.runningQueries()).isOne();

      pooled.close();

      assertThat(rows.isClosed()).isTrue();
      await().until(() -> server.runningQueries() == 0);
    }
  }

  @Test
  void aPoolSurvivesARestartOfTheGateway() throws Exception {
    try (Server server = new Server(Reach.REMOTE, STREAM)) {
      HikariDataSource pool = poolOfOne(server);
      try (Connection reader = pool.getConnection()) {
        ResultSet rows = reader.createStatement().executeQuery("SELECT STREAM v FROM s");
        server.restart();
        assertFails("08006", rows::next);
      }
      try (Connection fresh = pool.getConnection()) {
        assertThat(rows(fresh, "SELECT 1")).containsExactly("1");
      }

      server.restart();
      // The pool checks only a connection that has been idle for half a second.
      Thread.sleep(600);

      try (Connection checked = pool.getConnection()) {
        assertThat(rows(checked, "SELECT 2")).containsExactly("2");
      }
    }
  }

  @Test
  void aUsersMistakeDoesNotCostTheConnection() throws Exception {
    try (Server server = new Server(Reach.REMOTE, STREAM)) {
      HikariDataSource pool = poolOfOne(server);
      SluiceConnection first;
      try (Connection pooled = pool.getConnection()) {
        first = pooled.unwrap(SluiceConnection.class);
        assertFails("42601", () -> rows(pooled, "SELEKT"));
        assertFails("42809", () -> rows(pooled, "SELECT STREAM LEAD(v) OVER () FROM s"));
        assertThatThrownBy(pooled::setSavepoint)
            .isInstanceOf(SQLFeatureNotSupportedException.class);
        pooled.setAutoCommit(false);
        pooled.setReadOnly(true);
        pooled.setTransactionIsolation(Connection.TRANSACTION_READ_UNCOMMITTED);
        pooled.setNetworkTimeout(Runnable::run, 60_000);
        assertThat(rows(pooled, "SELECT 1")).containsExactly("1");
      }

      try (Connection pooled = pool.getConnection()) {
        assertThat(pooled.unwrap(SluiceConnection.class)).isSameAs(first);
        assertThat(pooled.getAutoCommit()).isTrue();
        assertThat(pooled.getNetworkTimeout()).isZero();
        assertThat(pooled.getMetaData().getUserName()).isEqualTo("ann");
      }
    }
  }

  private static HikariDataSource poolOfOne(Server server) {
    Properties properties = new Properties();
    properties.setProperty("dataSourceClassName", "io.sluice.jdbc.SluiceDataSource");
    properties.setProperty("dataSource.url", server.url());
    properties.setProperty("dataSource.user", "ann");
    properties.setProperty("dataSource.password", "secret");
    properties.setProperty("dataSource.loginTimeout", "30");
    properties.setProperty("maximumPoolSize", "1");
    return server.own(new HikariDataSource(new HikariConfig(properties)));
  }
}
