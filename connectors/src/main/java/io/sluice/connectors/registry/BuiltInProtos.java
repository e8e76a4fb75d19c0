package io.sluice.connectors.registry;

import java.util.HashMap;
import java.util.Map;

/** The files that a registry's schema may import with no reference, as Kafka Connect's do. */
final class BuiltInProtos {
  private static final Map<String, String> TEXTS =
      Map.of(
          "confluent/meta.proto",
          """
          syntax = "proto3";
          package confluent;
          import "google/protobuf/descriptor.proto";
          // A map, which the compiler cannot take in an option.
          message Param { string key = 1; string value = 2; }
          message Meta { string doc = 1; repeated Param params = 2; repeated string tags = 3; }
          extend google.protobuf.FileOptions { Meta file_meta = 1088; }
          extend google.protobuf.MessageOptions { Meta message_meta = 1088; }
          extend google.protobuf.FieldOptions { Meta field_meta = 1088; }
          extend google.protobuf.EnumOptions { Meta enum_meta = 1088; }
          extend google.protobuf.EnumValueOptions { Meta enum_value_meta = 1088; }
          """,
          "confluent/type/decimal.proto",
          file(
              "confluent.type",
              "Decimal { bytes value = 1; uint32 precision = 2; int32 scale = 3; }"),
          "google/type/date.proto",
          file("google.type", "Date { int32 year = 1; int32 month = 2; int32 day = 3; }"),
          "google/type/timeofday.proto",
          file(
              "google.type",
              "TimeOfDay { int32 hours = 1; int32 minutes = 2; int32 seconds = 3; int32 nanos = 4;"
                  + " }"),
          "google/type/latlng.proto",
          file("google.type", "LatLng { double latitude = 1; double longitude = 2; }"),
          "google/type/money.proto",
          file(
              "google.type",
              "Money { string currency_code = 1; int64 units = 2; int32 nanos = 3; }"));

  private BuiltInProtos() {}

  /** The texts that the schema may import, by path. Its own references come first. */
  static Map<String, String> importsOf(SchemaText schema) {
    Map<String, String> imports = new HashMap<>(TEXTS);
    imports.putAll(schema.allReferences());
    return imports;
  }

  private static String file(String packageName, String message) {
    return "syntax = \"proto3\"; package " + packageName + "; message " + message;
  }
}
