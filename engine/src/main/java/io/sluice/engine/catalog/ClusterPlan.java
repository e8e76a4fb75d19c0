package io.sluice.engine.catalog;

import io.sluice.connectors.binding.FlinkConnection;
import io.sluice.planner.stage.StagedPlan;

/** How and where a standing query with {@code ENGINE='flink'} runs. */
public record ClusterPlan(StagedPlan stages, FlinkConnection connection, int parallelism) {}
