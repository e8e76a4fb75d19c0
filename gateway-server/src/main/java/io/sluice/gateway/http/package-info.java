/** The gateway's port: its routes, and the checks that every request passes. */
@NullMarked
package io.sluice.gateway.http;

import org.jspecify.annotations.NullMarked;
