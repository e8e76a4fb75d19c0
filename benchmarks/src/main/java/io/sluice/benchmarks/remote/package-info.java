/** The lines that end in a remote result set. */
@NullMarked
package io.sluice.benchmarks.remote;

import org.jspecify.annotations.NullMarked;
