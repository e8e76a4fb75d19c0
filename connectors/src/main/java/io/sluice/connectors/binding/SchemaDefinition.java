package io.sluice.connectors.binding;

/** A checked {@code CREATE PROTOBUF SCHEMA} or {@code CREATE AVRO SCHEMA}. */
public record SchemaDefinition(String name, String text) {}
