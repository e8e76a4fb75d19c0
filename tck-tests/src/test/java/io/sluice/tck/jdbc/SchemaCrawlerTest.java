package io.sluice.tck.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.jdbc.SluiceDataSource;
import io.sluice.tck.jdbc.Server.Reach;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;
import schemacrawler.inclusionrule.IncludeAll;
import schemacrawler.schema.Catalog;
import schemacrawler.schema.Table;
import schemacrawler.schemacrawler.LimitOptionsBuilder;
import schemacrawler.schemacrawler.LoadOptionsBuilder;
import schemacrawler.schemacrawler.SchemaCrawlerOptionsBuilder;
import schemacrawler.schemacrawler.SchemaInfoLevelBuilder;
import schemacrawler.tools.utility.SchemaCrawlerUtility;
import us.fatehi.utility.datasource.DatabaseConnectionSources;

class SchemaCrawlerTest {
  private static final Logger UTILITY_LOG = Logger.getLogger("us.fatehi");
  private static final Logger CRAWLER_LOG = Logger.getLogger("schemacrawler");

  @Test
  void crawlsAllThatItKnowsOfWithNoComplaint() throws Exception {
    List<String> complaints = collectWarnings();
    try (Server server =
        new Server(
            Reach.REMOTE,
            """
            CREATE STREAM Orders (id BIGINT, price DECIMAL(8, 2), ts DATETIME, tags ARRAY(STRING),
              buyer STRUCT(name STRING)) WITH (TYPE='memory')
            """,
            "CREATE STREAM raw () WITH (TYPE='memory')",
            "CREATE STREAM hot AS SELECT STREAM temperature FROM raw")) {
      SluiceDataSource source = new SluiceDataSource();
      source.setUrl(server.url());

      Catalog catalog =
          SchemaCrawlerUtility.getCatalog(
              DatabaseConnectionSources.fromDataSource(source),
              SchemaCrawlerOptionsBuilder.newSchemaCrawlerOptions()
                  .withLimitOptions(
                      LimitOptionsBuilder.builder().includeRoutines(new IncludeAll()).toOptions())
                  .withLoadOptions(
                      LoadOptionsBuilder.builder()
                          .withSchemaInfoLevel(SchemaInfoLevelBuilder.maximum())
                          .toOptions()));

      assertThat(catalog.getDatabaseInfo().getProductName()).isEqualTo("Sluice");
      assertThat(catalog.getTables()).extracting(Table::getName).contains("Orders", "raw", "hot");
      Table orders =
          catalog.getTables().stream()
              .filter(table -> table.getName().equals("Orders"))
              .findAny()
              .orElseThrow();
      assertThat(orders.getColumns())
          .extracting(
              column ->
                  column.getName() + " " + column.getColumnDataType().getName() + column.getWidth())
          .containsExactly(
              "id BIGINT",
              "price DECIMAL(8, 2)",
              "ts DATETIME",
              "tags ARRAY(STRING)",
              "buyer STRUCT(name STRING)");
      assertThat(orders.getColumns().get(1).getColumnDataType().getCreateParameters())
          .isEqualTo("precision,scale");
      assertThat(complaints).isEmpty();
    }
  }

  /** It goes on after a call that fails, and only logs it. */
  private static List<String> collectWarnings() {
    List<String> warnings = new CopyOnWriteArrayList<>();
    CRAWLER_LOG.setUseParentHandlers(false);
    UTILITY_LOG.setLevel(Level.WARNING);
    CRAWLER_LOG.setLevel(Level.WARNING);
    CRAWLER_LOG.addHandler(
        new Handler() {
          @Override
          public void publish(LogRecord record) {
            warnings.add(record.getMessage() + ": " + record.getThrown());
          }

          @Override
          public void flush() {}

          @Override
          public void close() {}
        });
    return warnings;
  }
}
