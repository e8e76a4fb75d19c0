/** Migrates a data directory of format 1. Only the code that opens a directory knows it. */
@NullMarked
package io.sluice.engine.format1;

import org.jspecify.annotations.NullMarked;
