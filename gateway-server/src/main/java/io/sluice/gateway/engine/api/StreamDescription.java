package io.sluice.gateway.engine.api;

import io.sluice.core.spi.Field;
import java.util.List;

/** A stream as database metadata lists it. User streams are in the schema {@code public}. */
public record StreamDescription(String schema, String name, List<Field> columns) {}
