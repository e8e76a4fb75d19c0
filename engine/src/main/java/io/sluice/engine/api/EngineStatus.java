package io.sluice.engine.api;

import java.util.List;

/** All that runs in an engine, at one moment. */
public record EngineStatus(List<StreamStatus> streams, List<QueryStatus> queries) {}
