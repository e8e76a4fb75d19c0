/** The format of CSV and its relatives. */
@NullMarked
package io.sluice.connectors.format.delimited;

import org.jspecify.annotations.NullMarked;
