#include "header.h"

#include "../input.h"
#include "row.h"

#include <ctype.h>

enum { DIRECTION = 3, NAME_BYTES = 64 };

// "x" has a better claim than "easting", and that a better one than "x error".
typedef enum claim { CLAIM_NONE, CLAIM_QUALIFIED, CLAIM_SYNONYM, CLAIM_PLAIN } claim;

// The words of a name, with a blank after each: "dirX_2" is "dir X 2 ".
static void separate_words(const char *name, char words[2 * NAME_BYTES]) {
    for (int i = 0; name[i] && i < NAME_BYTES - 1; i++) {
        int letter = (unsigned char)name[i], next = (unsigned char)name[i + 1];
        bool in_word = isalnum(letter) || letter >= 0x80;
        *words++ = (char)(in_word ? letter : ' ');
        if ((islower(letter) && isupper(next)) || !isdigit(letter) != !isdigit(next)) {
            *words++ = ' ';
        }
    }
    *words = '\0';
}

typedef struct name_meaning {
    int axis; // -1 if it names none
    claim claim;
    bool is_direction, is_position, is_qualified;
} name_meaning;

static void add_qualifier(const char *word, name_meaning *meaning) {
    if (is_one_of(word, "d n v dir direction directions normal normals")) {
        meaning->is_direction = true;
    } else if (is_one_of(word, "o p org orig origin origins pos position point points")) {
        meaning->is_position = true;
    } else if (!is_one_of(word, "coord coords coordinate axis ray in m mm cm km ft")) {
        meaning->is_qualified = true;
    }
}

static void add_word(char *word, bool is_alone, name_meaning *meaning) {
    static const char *const synonyms[] = {
        "e east easting eastings lon longitude",
        "n north northing northings lat latitude",
        "h height elev elevation alt altitude",
        "i",
        "j",
        "k",
    };
    size_t length = strlen(word);
    int last = tolower((unsigned char)word[length - 1]);
    if (last >= 'x' && last <= 'z') {
        word[length - 1] = '\0';
        if (length == 1 || is_one_of(word, "o p d n v pos org dir")) {
            meaning->is_qualified |= meaning->claim == CLAIM_PLAIN;
            meaning->axis = last - 'x';
            meaning->claim = CLAIM_PLAIN;
            add_qualifier(length == 1 ? "axis" : word, meaning);
            return;
        }
        word[length - 1] = (char)last;
    }
    for (int i = 0; meaning->axis < 0 && (is_alone || length > 1) && i < MAX_WIDTH; i++) {
        if (is_one_of(word, synonyms[i])) {
            meaning->axis = i % DIRECTION;
            meaning->is_direction = i >= DIRECTION;
            meaning->claim = CLAIM_SYNONYM;
            return;
        }
    }
    // ParaView writes "Points:0".
    if ((meaning->is_position || meaning->is_direction) && meaning->axis < 0 &&
        is_one_of(word, "0 1 2")) {
        meaning->axis = *word - '0';
        meaning->claim = CLAIM_SYNONYM;
        return;
    }
    add_qualifier(word, meaning);
}

static name_meaning interpret(const char *name) {
    name_meaning meaning = {.axis = -1};
    char words[2 * NAME_BYTES], *cursor = words;
    separate_words(name, words);
    for (char *word = next_word(&cursor); *word; word = next_word(&cursor)) {
        add_word(word, strlen(name) == 1, &meaning);
    }
    if (meaning.is_qualified && meaning.axis >= 0) {
        meaning.claim = CLAIM_QUALIFIED;
    }
    return meaning;
}

// Units stand in brackets, and may hold separators.
static void blank_brackets(char *line) {
    for (char *open = strpbrk(line, "(["); open; open = strpbrk(open + 1, "([")) {
        const char *close = strchr(open, *open == '(' ? ')' : ']');
        if (!close) {
            return;
        }
        memset(open, ' ', (size_t)(close - open) + 1);
    }
}

text_header header_parse(char *line, int width) {
    blank_brackets(line);
    text_header header = {.columns = {-1, -1, -1, -1, -1, -1}, .separator = row_separator(line)};
    text_row row;
    row_split(line, header.separator, &row);
    header.count = row.count;
    header.filled = row.filled;
    claim best[MAX_WIDTH] = {CLAIM_NONE};
    int rivals[MAX_WIDTH] = {0};
    for (int column = 0; column < row.filled; column++) {
        name_meaning meaning = interpret(row.fields[column]);
        int coordinate = meaning.axis + (meaning.is_direction ? DIRECTION : 0);
        if (meaning.axis < 0 || coordinate >= width || meaning.claim < best[coordinate]) {
            continue;
        }
        if (meaning.claim > best[coordinate]) {
            header.named_count += best[coordinate] == CLAIM_NONE;
            header.columns[coordinate] = column;
            best[coordinate] = meaning.claim;
        }
        rivals[coordinate] = column;
    }
    for (int coordinate = MAX_WIDTH - 1; coordinate >= 0; coordinate--) {
        if (best[coordinate] != CLAIM_NONE && rivals[coordinate] != header.columns[coordinate]) {
            header.rivals[0] = header.columns[coordinate];
            header.rivals[1] = rivals[coordinate];
        }
    }
    return header;
}
