package io.sluice.engine.api;

import io.sluice.core.spi.DataType;
import org.jspecify.annotations.Nullable;

/** The value of one {@code ?}, with the type that the client gave it. The engine converts it. */
public record ParameterValue(DataType type, @Nullable Object value) {}
