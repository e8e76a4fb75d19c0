/** The lines that start from JSON messages. */
@NullMarked
package io.sluice.benchmarks.json;

import org.jspecify.annotations.NullMarked;
