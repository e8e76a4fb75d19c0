/** The format of CSV and its relatives. */
@NullMarked
package io.sluice.connectors.delimited;

import org.jspecify.annotations.NullMarked;
