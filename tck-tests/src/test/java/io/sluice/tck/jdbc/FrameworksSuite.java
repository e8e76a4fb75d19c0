package io.sluice.tck.jdbc;

import static io.sluice.tck.Results.assertFails;
import static io.sluice.tck.Results.rows;
import static io.sluice.tck.jdbc.TransactionsTest.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import io.sluice.tck.jdbc.Server.Reach;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.LockModeType;
import jakarta.persistence.Table;
import jakarta.persistence.Version;
import java.math.BigDecimal;
import java.sql.Connection;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import javax.sql.DataSource;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;
import org.hibernate.dialect.H2Dialect;
import org.hibernate.exception.ConstraintViolationException;
import org.hibernate.tool.schema.extract.internal.SequenceInformationExtractorNoOpImpl;
import org.hibernate.tool.schema.extract.spi.SequenceInformationExtractor;
import org.hibernate.type.SqlTypes;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;

/** Spring and Hibernate write to tables, and a client that vanishes keeps no other from them. */
class FrameworksSuite {
  /** What a program would write. */
  public static class Accounts {
    private final JdbcTemplate jdbc;

    public Accounts(DataSource source) {
      jdbc = new JdbcTemplate(source);
    }

    @Transactional
    public void open(long... ids) {
      for (long id : ids) {
        jdbc.update("INSERT INTO accounts VALUES (?, 100)", id);
      }
    }

    @Transactional
    public void transfer(long from, long to, long amount) {
      jdbc.update("UPDATE accounts SET balance = balance + ? WHERE id = ?", amount, to);
      jdbc.update("UPDATE accounts SET balance = balance - ? WHERE id = ?", amount, from);
      jdbc.update("INSERT INTO transfers VALUES (?)", amount);
      if (jdbc.queryForObject("SELECT balance FROM accounts WHERE id = ?", Long.class, from) < 0) {
        throw new IllegalStateException("overdrawn");
      }
    }

    @Transactional(readOnly = true)
    public void closeAll() {
      jdbc.update("DELETE FROM accounts");
    }
  }

  @EnableTransactionManagement
  static class Transactions {}

  /** The dialect of docs/tools.md. */
  public static class SluiceDialect extends H2Dialect {
    @Override
    public SequenceInformationExtractor getSequenceInformationExtractor() {
      return SequenceInformationExtractorNoOpImpl.INSTANCE;
    }

    @Override
    public boolean supportsAlterColumnType() {
      return false;
    }

    @Override
    public boolean equivalentTypes(int mapped, int found) {
      return super.equivalentTypes(
          mapped == SqlTypes.TIMESTAMP_UTC ? SqlTypes.TIMESTAMP : mapped, found);
    }
  }

  @Entity(name = "Device")
  @Table(name = "devices")
  static class Device {
    @Id String id;

    @Column(nullable = false)
    double threshold;

    Integer floorNumber;
    boolean active;
    BigDecimal price;
    Instant seen;
    LocalDate installed;
    @Version long version;

    Device() {}

    Device(String id, double threshold) {
      this.id = id;
      this.threshold = threshold;
    }
  }

  @Test
  void springCommitsAndRollsBackThroughAPool() throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(50);
    try (Server server =
            new Server(
                Reach.REMOTE,
                "CREATE TABLE accounts (id BIGINT PRIMARY KEY, balance BIGINT NOT NULL)",
                "CREATE STREAM transfers (amount BIGINT) WITH (TYPE='memory', RETAIN=1000)");
        HikariDataSource pool = new HikariDataSource();
        AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext()) {
      pool.setJdbcUrl(server.url());
      pool.setMaximumPoolSize(50);
      context.register(Transactions.class);
      context.registerBean(JdbcTransactionManager.class, () -> new JdbcTransactionManager(pool));
      context.registerBean(Accounts.class, () -> new Accounts(pool));
      context.refresh();
      Accounts accounts = context.getBean(Accounts.class);

      accounts.open(1, 2);
      assertThatThrownBy(() -> accounts.open(3, 1)).isInstanceOf(DuplicateKeyException.class);
      assertThatThrownBy(() -> accounts.transfer(1, 2, 101)).hasMessage("overdrawn");
      assertThatThrownBy(accounts::closeAll).rootCause().hasMessageContaining("read only");
      for (Future<Object> each :
          threads.invokeAll(
              Collections.nCopies(50, Executors.callable(() -> accounts.transfer(1, 2, 1))))) {
        each.get();
      }

      assertThat(rows(server.connection(), "SELECT * FROM accounts ORDER BY id"))
          .containsExactly("1|50", "2|150");
      assertThat(rows(server.connection(), "SELECT COUNT(*), SUM(amount) FROM transfers"))
          .containsExactly("50|50");
    } finally {
      threads.shutdownNow();
    }
  }

  @Test
  void hibernateCreatesItsTableAndKeepsEntitiesInIt() throws Exception {
    try (Server server = new Server(Reach.REMOTE)) {
      try (SessionFactory sessions = hibernate(server, H2Dialect.class, "create")) {
        Device boiler = new Device("boiler", 90);
        boiler.floorNumber = 2;
        boiler.active = true;
        boiler.price = new BigDecimal("19.90");
        boiler.seen = Instant.parse("2025-06-01T12:00:00.123Z");
        boiler.installed = LocalDate.of(2024, 2, 29);
        sessions.inTransaction(
            session ->
                List.of(boiler, new Device("fan", 40), new Device("pump", 60))
                    .forEach(session::persist));
        assertThat(
                sessions.<Device>fromTransaction(session -> session.find(Device.class, "boiler")))
            .usingRecursiveComparison()
            .isEqualTo(boiler);

        sessions.inTransaction(
            session -> {
              session.find(Device.class, "pump", LockModeType.PESSIMISTIC_WRITE).threshold = 65;
              session.remove(session.find(Device.class, "fan"));
            });
        assertThatThrownBy(
                () ->
                    sessions.inTransaction(
                        session -> {
                          session.find(Device.class, "boiler").threshold = 0;
                          session.flush();
                          session.persist(new Device("pump", 1));
                          session.flush();
                        }))
            .isInstanceOf(ConstraintViolationException.class);

        assertThat(
                sessions.<List<String>>fromTransaction(
                    session ->
                        session
                            .createSelectionQuery(
                                "select id from Device where threshold > :least order by id",
                                String.class)
                            .setParameter("least", 50.0)
                            .setFirstResult(1)
                            .setMaxResults(5)
                            .getResultList()))
            .containsExactly("pump");
      }
      for (String action : List.of("validate", "update")) {
        hibernate(server, SluiceDialect.class, action).close();
      }
      assertThat(
              rows(server.connection(), "SELECT id, threshold, version FROM devices ORDER BY id"))
          .containsExactly("boiler|90.0|0", "pump|65.0|1");
    }
  }

  @Test
  void onlyAClientThatIsAliveKeepsTheTurnThatAnotherWants() throws Exception {
    try (Server server =
        new Server(
            Settings.DEFAULTS.with(Setting.LOCK_TIMEOUT, "8s"), "CREATE TABLE t (id BIGINT)")) {
      // A stock client sends no heartbeat, so to the gateway it has vanished.
      Connection vanished = server.connectStock("PROTOBUF");
      run(vanished, "BEGIN", "INSERT INTO t VALUES (1)");
      server.run("BEGIN", "INSERT INTO t VALUES (2)");

      assertFails("55P03", () -> run(server.connect(server.url()), "INSERT INTO t VALUES (3)"));

      server.run("COMMIT");
      assertFails("40000", () -> run(vanished, "COMMIT")).hasMessageContaining("another waited");
      assertThat(rows(vanished, "SELECT id FROM t")).containsExactly("2");
    }
  }

  private static SessionFactory hibernate(Server server, Class<?> dialect, String schemaAction) {
    return new Configuration()
        .addAnnotatedClass(Device.class)
        .setProperty("jakarta.persistence.jdbc.url", server.url())
        .setProperty("hibernate.dialect", dialect)
        .setProperty("hibernate.hbm2ddl.auto", schemaAction)
        .setProperty("hibernate.hbm2ddl.halt_on_error", true)
        .buildSessionFactory();
  }
}
