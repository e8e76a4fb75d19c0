package io.sluice.gateway.console;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;

/** What the page asks for. Each call may be sent again when its answer was lost. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "call")
@JsonSubTypes({
  @JsonSubTypes.Type(name = "catalog", value = PageCall.Catalog.class),
  @JsonSubTypes.Type(name = "status", value = PageCall.Status.class),
  @JsonSubTypes.Type(name = "split", value = PageCall.Split.class),
  @JsonSubTypes.Type(name = "open", value = PageCall.Open.class),
  @JsonSubTypes.Type(name = "addStatement", value = PageCall.AddStatement.class),
  @JsonSubTypes.Type(name = "closeStatement", value = PageCall.CloseStatement.class),
  @JsonSubTypes.Type(name = "execute", value = PageCall.Execute.class),
  @JsonSubTypes.Type(name = "fetch", value = PageCall.Fetch.class),
  @JsonSubTypes.Type(name = "close", value = PageCall.Close.class)
})
sealed interface PageCall {
  record Catalog() implements PageCall {}

  record Status() implements PageCall {}

  record Split(String script) implements PageCall {}

  /** Makes a connection for one statement, so that nothing else renews the lease of its query. */
  record Open() implements PageCall {}

  /** Makes a further statement on a connection that has an open transaction. */
  record AddStatement(String connection) implements PageCall {}

  record CloseStatement(String connection, int statement) implements PageCall {}

  record Execute(String connection, int statement, String sql) implements PageCall {}

  record Fetch(String connection, int statement, long offset, long warningOffset)
      implements PageCall {}

  record Close(String connection) implements PageCall {}
}
