package io.sluice.connectors.binding;

/** A checked {@code CREATE PROTOBUF SCHEMA}. */
public record SchemaDefinition(String name, String text) {}
