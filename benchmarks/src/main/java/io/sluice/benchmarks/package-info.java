/** Measures Sluice beside its peers, in events per CPU-second. */
@NullMarked
package io.sluice.benchmarks;

import org.jspecify.annotations.NullMarked;
