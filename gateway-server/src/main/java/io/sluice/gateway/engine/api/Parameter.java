package io.sluice.gateway.engine.api;

import io.sluice.core.spi.DataType;
import org.jspecify.annotations.Nullable;

/** The value of one {@code ?}, with the type that the client gave it. The engine converts it. */
public record Parameter(DataType type, @Nullable Object value) {}
