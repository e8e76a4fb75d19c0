package io.sluice.driver.protocol;

import io.sluice.driver.frame.ValueKind;
import io.sluice.driver.frame.ValueType;
import org.jspecify.annotations.Nullable;

/** The value of one {@code ?}, in the boxed form that {@link ValueKind} describes. */
public record Argument(ValueType type, @Nullable Object value) {}
