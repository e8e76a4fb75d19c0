/** The lines of plain JDBC calls, beside an H2 server. */
@NullMarked
package io.sluice.benchmarks.calls;

import org.jspecify.annotations.NullMarked;
