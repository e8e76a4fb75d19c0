package io.sluice.gateway.console;

import io.sluice.driver.frame.NamedType;
import java.util.List;

/** A column of a stream or a result, with its type as {@code CREATE STREAM} spells it. */
record ColumnDescription(String name, String type, boolean number) {
  static List<ColumnDescription> of(List<NamedType> columns) {
    return columns.stream()
        .map(
            each ->
                new ColumnDescription(
                    each.name(), each.type().toString(), each.type().kind().isNumber()))
        .toList();
  }
}
