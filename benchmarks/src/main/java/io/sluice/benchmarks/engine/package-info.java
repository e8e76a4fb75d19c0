/** The seven engine workloads, for Sluice, Esper, Flink and a plain reference. */
@NullMarked
package io.sluice.benchmarks.engine;

import org.jspecify.annotations.NullMarked;
