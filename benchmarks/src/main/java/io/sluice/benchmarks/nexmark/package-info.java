/**
 * The Nexmark benchmark: an auction site's events, and 23 queries over them on Sluice and Flink.
 */
@NullMarked
package io.sluice.benchmarks.nexmark;

import org.jspecify.annotations.NullMarked;
