/** How Sluice's time, memory and threads grow with what it is given, each against a bound. */
@NullMarked
package io.sluice.benchmarks.growth;

import org.jspecify.annotations.NullMarked;
