package io.sluice.planner.statement;

import io.sluice.core.spi.DataType;
import org.jspecify.annotations.Nullable;

/** A typed value in its boxed form: a bound parameter, or what an expression came to. */
public record Constant(DataType type, @Nullable Object value) {}
