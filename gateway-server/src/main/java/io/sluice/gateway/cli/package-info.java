/** The command line: {@code sluice} and its commands. */
@NullMarked
package io.sluice.gateway.cli;

import org.jspecify.annotations.NullMarked;
