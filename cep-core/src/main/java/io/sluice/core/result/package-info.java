/** The last operators of a query, which give its result the form that the reader wants. */
@NullMarked
package io.sluice.core.result;

import org.jspecify.annotations.NullMarked;
