package io.sluice.gateway.catalog;

import io.sluice.connectors.FlinkConnection;
import io.sluice.planner.stage.StagedPlan;

/** How and where a standing query with {@code ENGINE='flink'} runs. */
public record ClusterPlan(StagedPlan stages, FlinkConnection connection, int parallelism) {}
