package io.sluice.connectors.binding;

import io.sluice.connectors.spi.Options;

/**
 * A checked {@code CREATE CONNECTION}.
 *
 * @param type the name of its type of source, sink or table
 */
public record ConnectionDefinition(String name, String type, Options options) {}
