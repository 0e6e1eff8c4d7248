// Prefix sums in one pass through memory, with no workgroup depending on another's progress.
//
// Workgroups alternate between two jobs. One sums a block, and posts its total on a board. The next
// scans the block LEAD places earlier, which is still in the cache, and for which the totals have
// usually arrived.
//
// THREADS blocks make a section. What precedes a block is the sum of the totals of the earlier
// blocks of its section, of the blocks of the section before, and of all the sections before that.
// So the terms and their order never depend on timing, and neither do a float's bits.
//
// WebGPU does not promise that an earlier workgroup ever runs while a later one waits. So a thread
// looks for a total only a bounded number of times, and a block that lacks one is marked. Two more
// dispatches of this shader finish the marked blocks, and wait for nothing.

// Scans each block, if it can. Afterwards every block's total is on the board.
const FIRST_TRY = 0u;
// Posts every section's total, from the first block of the next section.
const SECTIONS = 1u;
// Scans the marked blocks, of which a workgroup takes one word's worth.
const MARKED = 2u;

const BLOCK = THREADS * ITEMS_PER_THREAD;
const SIDE = 16u;
// How many blocks of a section post the total of the section before, in case some lack it.
const POSTERS = 4u;
// A total is posted as its bits XOR this, so that 0 means "not yet". A total with these very bits
// seems never to come, which only marks the blocks that need it.
const UNLIKELY = 0xffd3a5c7u;

var<workgroup> block: array<u32, BLOCK>;
var<workgroup> totals: array<u32, THREADS>;
// Sums over the section before, and over the rest of what precedes the block.
var<workgroup> preceding: array<vec2u, THREADS>;
// Which of those two sums lack a term, as bits.
var<workgroup> incomplete: atomic<u32>;
const SECTION_BEFORE = 1u;
const REST = 2u;
var<workgroup> marks: u32;

// The board holds the blocks' totals, then the sections' totals, and then a mark for each block.
fn section_slot(section: u32) -> u32 {
    return params.blocks + section;
}

fn marks_slot(word: u32) -> u32 {
    return params.blocks + params.sections + word;
}

fn post(slot: u32, total: u32) {
    atomicStore(&board[slot], total ^ UNLIKELY);
}

// A total that is not needed reads as a posted zero.
fn peek(slot: u32, is_needed: bool) -> u32 {
    if is_needed {
        return atomicLoad(&board[slot]);
    }
    return UNLIKELY;
}

// Waits a while for a total that had not come. If it never does, `sum` is noted as incomplete.
fn total_of(slot: u32, peeked: u32, sum: u32) -> u32 {
    var posted = peeked;
    for (var poll = 1u; posted == 0u && poll < params.polls; poll++) {
        posted = atomicLoad(&board[slot]);
    }
    if posted == 0u && params.sweep == FIRST_TRY {
        atomicOr(&incomplete, sum);
    }
    return posted ^ UNLIKELY;
}

fn add_pairs(a: vec2u, b: vec2u) -> vec2u {
    return vec2(add(a.x, b.x), add(a.y, b.y));
}

// The sum of the threads' totals before this one's. SIDE threads each scan SIDE of them.
fn sum_before(thread: u32, total: u32) -> u32 {
    totals[thread] = total;
    workgroupBarrier();
    if thread < SIDE {
        var running_sum = 0u;
        for (var k = 0u; k < SIDE; k++) { // unrolled
            running_sum = add(running_sum, totals[thread * SIDE + k]);
            totals[thread * SIDE + k] = running_sum;
        }
    }
    workgroupBarrier();
    var before = 0u;
    for (var k = 0u; k < SIDE; k++) { // unrolled
        before = add(before, select(0u, totals[k * SIDE + SIDE - 1u], k < thread / SIDE));
    }
    return add(before, select(0u, totals[max(thread, 1u) - 1u], thread % SIDE > 0u));
}

fn look_back(nth: u32, thread: u32) -> vec2u {
    let section = nth / THREADS;
    let slots = vec3((section - 1u) * THREADS + thread, section * THREADS + thread, section_slot(thread));
    let peeked = vec3(peek(slots.x, section > 0u), peek(slots.y, slots.y < nth), peek(slots.z, thread + 1u < section));
    var own = vec2(total_of(slots.x, peeked.x, SECTION_BEFORE), add(total_of(slots.y, peeked.y, REST), total_of(slots.z, peeked.z, REST)));
    for (var earlier = thread + THREADS; earlier + 1u < section; earlier += THREADS) {
        own.y = add(own.y, total_of(section_slot(earlier), peek(section_slot(earlier), true), REST));
    }
    preceding[thread] = own;
    workgroupBarrier();
    if thread < SIDE {
        var column = vec2u();
        for (var k = 0u; k < SIDE; k++) { // unrolled
            column = add_pairs(column, preceding[k * SIDE + thread]);
        }
        preceding[thread] = column;
    }
    workgroupBarrier();
    var sums = vec2u();
    for (var k = 0u; k < SIDE; k++) { // unrolled
        sums = add_pairs(sums, preceding[k]);
    }
    return sums;
}

fn sums_within(quad: vec4u) -> vec4u {
    let second = add(quad.x, quad.y);
    let third = add(second, quad.z);
    return vec4(quad.x, second, third, add(third, quad.w));
}

// The values stay in registers, four to a quad. Each thread sums a run of the quads' totals, and
// then adds its offset to that run. The runs have an odd length, so they start in different banks.
fn scan_block(nth: u32, thread: u32, only_posts: bool) {
    let first = nth * BLOCK + thread;
    var quads: array<vec4u, ITEMS_PER_THREAD>;
    for (var k = 0u; k < ITEMS_PER_THREAD; k++) { // unrolled
        quads[k] = input[min(first + k * THREADS, params.len - 1u)];
    }
    if thread == 0u {
        atomicStore(&incomplete, 0u);
    }
    for (var k = 0u; k < ITEMS_PER_THREAD; k++) { // unrolled
        quads[k] = sums_within(quads[k]);
        block[thread + k * THREADS] = quads[k].w;
    }
    workgroupBarrier();

    var within = array<u32, ITEMS_PER_THREAD + 1u>();
    for (var k = 0u; k < ITEMS_PER_THREAD; k++) { // unrolled
        within[k + 1u] = add(within[k], block[thread * ITEMS_PER_THREAD + k]);
    }
    let before = sum_before(thread, within[ITEMS_PER_THREAD]);
    if thread == THREADS - 1u && only_posts {
        post(nth, add(before, within[ITEMS_PER_THREAD]));
    }
    if only_posts {
        return;
    }
    for (var k = 0u; k < ITEMS_PER_THREAD; k++) { // unrolled
        block[thread * ITEMS_PER_THREAD + k] = add(before, within[k]);
    }
    let sums = look_back(nth, thread);
    let lacking = atomicLoad(&incomplete);
    if thread == 0u && nth >= THREADS && nth % THREADS < POSTERS && (lacking & SECTION_BEFORE) == 0u {
        post(section_slot(nth / THREADS - 1u), sums.x);
    }
    if thread == 0u && lacking != 0u {
        atomicOr(&board[marks_slot(nth / 32u)], 1u << (nth % 32u));
    }
    let end = select(0u, params.len, lacking == 0u && params.sweep != SECTIONS);
    let start = add(sums.x, sums.y);
    for (var k = 0u; k < ITEMS_PER_THREAD; k++) { // unrolled
        let quad = select(vec4(0u, quads[k].xyz), quads[k], params.inclusive != 0u);
        let offset = block[thread + k * THREADS];
        let scanned = vec4(add(start, add(offset, quad.x)), add(start, add(offset, quad.y)), add(start, add(offset, quad.z)), add(start, add(offset, quad.w)));
        if first + k * THREADS < end {
            output[first + k * THREADS] = scanned;
        }
    }
}

fn run(group: u32, thread: u32) {
    var first = select(group, (group + 1u) * THREADS, params.sweep == SECTIONS);
    var left = 1u;
    let only_posts = params.sweep == FIRST_TRY && group % 2u == 0u;
    if params.sweep == FIRST_TRY {
        first = group / 2u - group % 2u * LEAD;
        left = u32(first < params.blocks);
    }
    if params.sweep == MARKED {
        if thread == 0u {
            marks = atomicLoad(&board[marks_slot(group)]);
        }
        first = 32u * group;
        left = workgroupUniformLoad(&marks);
    }
    for (; left != 0u; left &= left - 1u) {
        scan_block(first + firstTrailingBit(left), thread, only_posts);
        if left > 1u {
            workgroupBarrier();
        }
    }
}
