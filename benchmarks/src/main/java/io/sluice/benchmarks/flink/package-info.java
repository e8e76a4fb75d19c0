/** Flink SQL in its fastest fair setup, fed and read inside this JVM. */
@NullMarked
package io.sluice.benchmarks.flink;

import org.jspecify.annotations.NullMarked;
