/** The tables that Sluice keeps, and the transactions that write to them and to memory streams. */
@NullMarked
package io.sluice.engine.table;

import org.jspecify.annotations.NullMarked;
