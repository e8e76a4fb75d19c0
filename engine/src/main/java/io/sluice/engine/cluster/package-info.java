/** Keeps the jobs of standing queries on a Flink cluster in step with the catalog. */
@NullMarked
package io.sluice.engine.cluster;

import org.jspecify.annotations.NullMarked;
