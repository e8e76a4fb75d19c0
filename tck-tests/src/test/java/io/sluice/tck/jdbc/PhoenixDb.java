package io.sluice.tck.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.calcite.avatica.proto.Common;
import org.apache.calcite.avatica.proto.Requests;
import org.apache.calcite.avatica.proto.Responses;

/** Sends the protobuf messages that Python's phoenixdb sends, which Avatica's driver does not. */
final class PhoenixDb implements AutoCloseable {
  private static final HttpClient HTTP = HttpClient.newHttpClient();
  private static final int FRAME_ROWS = 2_000;

  private final URI gateway;
  private final String id = UUID.randomUUID().toString();

  PhoenixDb(String url) throws IOException {
    gateway = URI.create(url);
    send(Requests.OpenConnectionRequest.newBuilder().setConnectionId(id));
    send(
        Requests.ConnectionSyncRequest.newBuilder()
            .setConnectionId(id)
            .setConnProps(
                Common.ConnectionProperties.newBuilder()
                    .setHasAutoCommit(true)
                    .setHasReadOnly(true)));
  }

  List<String> tableNames(String schema, String... types) throws IOException {
    return listed(
        2,
        Requests.TablesRequest.newBuilder()
            .setConnectionId(id)
            .setSchemaPattern(schema)
            .addAllTypeList(List.of(types))
            .setHasTypeList(true));
  }

  List<String> columnNames(String schema, String table) throws IOException {
    return listed(
        3,
        Requests.ColumnsRequest.newBuilder()
            .setConnectionId(id)
            .setSchemaPattern(schema)
            .setTableNamePattern(table));
  }

  boolean hasKeysOrIndexes(String schema, String table) throws IOException {
    boolean found = false;
    for (Common.MetaDataOperation operation :
        List.of(
            Common.MetaDataOperation.GET_PRIMARY_KEYS, Common.MetaDataOperation.GET_INDEX_INFO)) {
      Common.QueryState.Builder state =
          Common.QueryState.newBuilder()
              .setType(Common.StateType.METADATA)
              .setOp(operation)
              .setHasOp(true)
              .setHasArgs(true);
      state.addArgsBuilder().setType(Common.MetaDataOperationArgument.ArgumentType.NULL);
      List.of(schema, table).forEach(name -> state.addArgsBuilder().setStringValue(name));
      found |=
          Responses.SyncResultsResponse.parseFrom(
                  send(
                      Requests.SyncResultsRequest.newBuilder()
                          .setConnectionId(id)
                          .setStatementId(createStatement())
                          .setState(state)))
              .getMoreResults();
    }
    return found;
  }

  List<String> execute(String sql) throws IOException {
    int statement = createStatement();
    Common.Frame frame =
        Responses.ExecuteResponse.parseFrom(
                send(
                    Requests.PrepareAndExecuteRequest.newBuilder()
                        .setConnectionId(id)
                        .setStatementId(statement)
                        .setSql(sql)
                        .setFirstFrameMaxSize(FRAME_ROWS)))
            .getResults(0)
            .getFirstFrame();
    List<String> rows = new ArrayList<>();
    while (true) {
      for (Common.Row row : frame.getRowsList()) {
        rows.add(row.getValueList().stream().map(PhoenixDb::text).collect(Collectors.joining("|")));
      }
      if (frame.getDone()) {
        return rows;
      }
      assertThat(frame.getRowsList()).as("phoenixdb fails on an empty frame").isNotEmpty();
      frame =
          Responses.FetchResponse.parseFrom(
                  send(
                      Requests.FetchRequest.newBuilder()
                          .setConnectionId(id)
                          .setStatementId(statement)
                          .setOffset(frame.getOffset() + frame.getRowsCount())
                          .setFrameMaxSize(FRAME_ROWS)))
              .getFrame();
    }
  }

  @Override
  public void close() throws IOException {
    send(Requests.CloseConnectionRequest.newBuilder().setConnectionId(id));
  }

  private List<String> listed(int column, Message.Builder request) throws IOException {
    Responses.ResultSetResponse listing = Responses.ResultSetResponse.parseFrom(send(request));
    send(
        Requests.CloseStatementRequest.newBuilder()
            .setConnectionId(id)
            .setStatementId(listing.getStatementId()));
    return listing.getFirstFrame().getRowsList().stream()
        .map(row -> text(row.getValue(column)))
        .toList();
  }

  private int createStatement() throws IOException {
    return Responses.CreateStatementResponse.parseFrom(
            send(Requests.CreateStatementRequest.newBuilder().setConnectionId(id)))
        .getStatementId();
  }

  private ByteString send(Message.Builder builder) throws IOException {
    Message request = builder.build();
    byte[] body =
        Common.WireMessage.newBuilder()
            .setName(request.getClass().getName())
            .setWrappedMessage(request.toByteString())
            .build()
            .toByteArray();
    HttpResponse<byte[]> response =
        HTTP.sendAsync(
                HttpRequest.newBuilder(gateway)
                    .version(HttpClient.Version.HTTP_1_1)
                    .header("content-type", "application/x-google-protobuf")
                    .POST(HttpRequest.BodyPublishers.ofByteArray(body))
                    .build(),
                HttpResponse.BodyHandlers.ofByteArray())
            .join();
    ByteString answer = Common.WireMessage.parseFrom(response.body()).getWrappedMessage();
    assertThat(response.statusCode()).as(answer.toStringUtf8()).isEqualTo(200);
    return answer;
  }

  private static String text(Common.ColumnValue column) {
    Common.TypedValue value = column.getScalarValue();
    return switch (value.getType()) {
      case STRING -> value.getStringValue();
      case DOUBLE -> Double.toString(value.getDoubleValue());
      default -> Long.toString(value.getNumberValue());
    };
  }
}
