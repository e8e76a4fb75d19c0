package io.sluice.connectors;

/** A checked {@code CREATE PROTOBUF SCHEMA}. */
public record SchemaDefinition(String name, String text) {}
