/** What every operator is, and how a plan of them is described and wired. */
@NullMarked
package io.sluice.core.operator;

import org.jspecify.annotations.NullMarked;
