package io.headgate.server.request;

import io.headgate.core.provider.Api;
import java.util.ArrayList;
import java.util.List;

/** Gathers a request's references to state that a provider holds. */
final class References {
    private static final int MAX_COUNT = 4096;

    private final Api api;
    private final List<StateRef> found = new ArrayList<>();

    References(Api api) {
        this.api = api;
    }

    /** Only the Responses API ties its items, and their encrypted content, to an account. */
    boolean includeItems() {
        return api == Api.RESPONSES || api == Api.RESPONSES_UTILITY;
    }

    /** Whether an input item of this type and role stands for a stored one. */
    boolean isStoredItem(Word type, Word role) {
        return includeItems()
                && (type == Word.NONE
                        ? role == Word.NONE
                        : type == Word.ITEM_REFERENCE || type == Word.REASONING || type == Word.IMAGE_GENERATION_CALL);
    }

    /** A provider's own tools can name its vector stores and files, and so can an image edit. */
    void readStoredIds(Skimmer json) throws RefusedException {
        readStoredIds(Word.NONE, json);
    }

    private void readStoredIds(Word key, Skimmer json) throws RefusedException {
        if (json.mark() == '"' && (key == Word.VECTOR_STORE_IDS || key == Word.FILE_IDS || key == Word.FILE_ID)) {
            add(StateRef.Kind.ITEM, json.text());
        } else if (json.mark() == '[') {
            for (json.enter(); json.nextElement(); ) {
                readStoredIds(key, json);
            }
        } else if (json.mark() == '{' && key != Word.PARAMETERS) {
            json.enter();
            for (Word name = json.nextField(); name != null; name = json.nextField()) {
                readStoredIds(name, json);
            }
        } else {
            json.skipValue();
        }
    }

    /** Reads an id, given as a string or as an object's {@code id}. */
    void readId(StateRef.Kind kind, Skimmer json) throws RefusedException {
        if (json.mark() == '"') {
            add(kind, json.text());
        } else if (json.mark() == '{') {
            json.enter();
            for (Word name = json.nextField(); name != null; name = json.nextField()) {
                if (name == Word.ID) {
                    readId(kind, json);
                } else {
                    json.skipValue();
                }
            }
        } else {
            json.skipValue();
        }
    }

    void add(StateRef.Kind kind, String id) throws RefusedException {
        if (found.size() == MAX_COUNT) {
            throw RefusedException.badRequest("The request refers to more than " + MAX_COUNT + " stored items.");
        }
        // The documents to rank are the caller's own data, whatever their keys are called.
        if (!id.isEmpty() && api != Api.RERANK) {
            found.add(new StateRef(kind, id));
        }
    }

    List<StateRef> all() {
        return found;
    }
}
