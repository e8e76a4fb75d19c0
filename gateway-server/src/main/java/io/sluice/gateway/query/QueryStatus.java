package io.sluice.gateway.query;

/** A running query at one moment, as {@code SHOW QUERIES} lists it. */
public record QueryStatus(
    String id,
    String sql,
    long started,
    long rowsIn,
    long rowsOut,
    long rejected,
    long rowErrors,
    long late,
    long stateBytes) {}
