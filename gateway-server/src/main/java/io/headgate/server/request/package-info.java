/**
 * Reads what a request asks for, without rebuilding it: its path, its body's few routing fields and its size.
 *
 * <p>A body stays the bytes that the caller sent. Inspection notes where the fields that the gateway may change lie,
 * and each attempt splices its own values in between slices of the original.
 */
@NullMarked
package io.headgate.server.request;

import org.jspecify.annotations.NullMarked;
