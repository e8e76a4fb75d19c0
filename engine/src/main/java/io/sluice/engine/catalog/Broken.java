package io.sluice.engine.catalog;

/** A stored definition that does not work in this engine, such as one whose plug-in is missing. */
public record Broken(String reason) {}
