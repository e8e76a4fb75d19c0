/** The clients' connections and statements, and the calls that run on them. */
@NullMarked
package io.sluice.gateway.session;

import org.jspecify.annotations.NullMarked;
