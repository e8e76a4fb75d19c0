/** The command line: {@code sluice server} and {@code sluice demo}. */
@NullMarked
package io.sluice.gateway.cli;

import org.jspecify.annotations.NullMarked;
