/** Holds a query's rows and warnings until its reader has them. */
@NullMarked
package io.sluice.gateway.result;

import org.jspecify.annotations.NullMarked;
