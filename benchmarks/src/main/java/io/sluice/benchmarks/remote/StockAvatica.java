package io.sluice.benchmarks.remote;

import com.google.common.collect.Iterators;
import com.google.common.reflect.Reflection;
import io.sluice.benchmarks.engine.EventBlock;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.apache.calcite.avatica.ColumnMetaData;
import org.apache.calcite.avatica.ColumnMetaData.Rep;
import org.apache.calcite.avatica.Meta;
import org.apache.calcite.avatica.MetaImpl;
import org.apache.calcite.avatica.remote.Driver.Serialization;
import org.apache.calcite.avatica.remote.LocalService;
import org.apache.calcite.avatica.server.AvaticaJsonHandler;
import org.apache.calcite.avatica.server.AvaticaProtobufHandler;
import org.apache.calcite.avatica.server.HttpServer;
import org.eclipse.jetty.server.ServerConnector;
import org.jspecify.annotations.Nullable;

/** Avatica's own server with no database behind it: any query gives the events as they are. */
final class StockAvatica implements AutoCloseable {
  private static final Meta.Signature SIGNATURE =
      Meta.Signature.create(
          List.of(
              column(0, "id", Types.BIGINT, "BIGINT", Rep.PRIMITIVE_LONG),
              column(1, "device", Types.VARCHAR, "VARCHAR", Rep.STRING),
              column(2, "ts", Types.TIMESTAMP, "TIMESTAMP", Rep.PRIMITIVE_LONG),
              column(3, "temp", Types.DOUBLE, "DOUBLE", Rep.PRIMITIVE_DOUBLE),
              column(4, "amount", Types.BIGINT, "BIGINT", Rep.PRIMITIVE_LONG)),
          "",
          List.of(),
          Meta.CursorFactory.LIST,
          Meta.StatementType.SELECT);

  private final Iterator<EventBlock> blocks;
  private final Serialization serialization;
  private final HttpServer server;
  private EventBlock events;
  private int index;
  private long id;

  StockAvatica(Iterator<EventBlock> blocks, Serialization serialization) {
    this.blocks = blocks;
    this.events = Objects.requireNonNull(Iterators.getNext(blocks, null));
    this.serialization = serialization;
    // Meta has some fifty methods, of which one query calls seven.
    LocalService service =
        new LocalService(
            Reflection.newProxy(
                Meta.class, (meta, method, arguments) -> answer(method.getName(), arguments)));
    server =
        new HttpServer(
            0,
            serialization == Serialization.JSON
                ? new AvaticaJsonHandler(service)
                : new AvaticaProtobufHandler(service)) {
          @Override
          protected ServerConnector getServerConnector() {
            ServerConnector connector = super.getServerConnector();
            connector.setHost(Server.LOOPBACK);
            return connector;
          }
        };
    server.start();
  }

  String jdbcUrl() {
    return "jdbc:avatica:remote:url=http://%s:%d;serialization=%s"
        .formatted(Server.LOOPBACK, server.getPort(), serialization);
  }

  @Override
  public void close() {
    server.stop();
  }

  private @Nullable Object answer(String method, Object[] arguments) {
    return switch (method) {
      case "openConnection", "closeStatement", "closeConnection" -> null;
      case "connectionSync" -> arguments[1];
      case "createStatement" ->
          new Meta.StatementHandle(((Meta.ConnectionHandle) arguments[0]).id, 1, null);
      case "prepareAndExecute" -> open((Meta.StatementHandle) arguments[0]);
      case "fetch" -> fetch((Long) arguments[1], (Integer) arguments[2]);
      default -> throw new UnsupportedOperationException(method);
    };
  }

  private Meta.ExecuteResult open(Meta.StatementHandle statement) {
    return new Meta.ExecuteResult(
        List.of(
            Meta.MetaResultSet.create(
                statement.connectionId, statement.id, false, SIGNATURE, fetch(0, 1))));
  }

  private synchronized Meta.Frame fetch(long offset, int most) {
    List<Object> rows = new ArrayList<>(most);
    while (rows.size() < most) {
      if (index == events.count) {
        if (!blocks.hasNext()) {
          return new Meta.Frame(offset, true, rows);
        }
        events = blocks.next();
        index = 0;
      }
      rows.add(
          new Object[] {
            id++, events.device[index], events.ts[index], events.temp[index], events.amount[index]
          });
      index++;
    }
    return new Meta.Frame(offset, false, rows);
  }

  private static ColumnMetaData column(int index, String name, int type, String typeName, Rep rep) {
    return MetaImpl.columnMetaData(name, index, ColumnMetaData.scalar(type, typeName, rep), false);
  }
}
