/** What every line of the benchmarks shares: cells, their JVMs, the clock and checksums. */
@NullMarked
package io.sluice.benchmarks.harness;

import org.jspecify.annotations.NullMarked;
