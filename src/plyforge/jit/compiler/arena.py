"""Where compiled code gets memory, and why it cannot leak any.

Each call of an entry has an arena. Its first chunk lies on the stack, allocating moves a pointer, and all further
chunks are freed when the entry returns, however it does. Nothing is freed singly.

So that a long call stays small and in the processor's cache, a function's call and a loop's round are each a
*region*: at its end the pointer moves back, unless something made in it may still be reached. That is so if a
variable or the result holds it, which the compiler sees, or if it was stored in an older object. For the latter,
every store of an address notes the oldest object that has been written to.
"""

from __future__ import annotations

from plyforge.jit.compiler.emitter import Emitter
from plyforge.jit.compiler.unit import Reason, number_in

FIRST_CHUNK = 1 << 15
LEAST_CHUNK = 1 << 20
MOST_BYTES = 1 << 28
ALIAS_CLASS = "arena"
DEEPEST_CALL = 3000
MOST_STACK = 600_000  # bytes; the smallest stack that Python gives a thread is a megabyte

OUT_OF_MEMORY = (
    f"this runs out of memory: one call of a method may use {MOST_BYTES >> 20} MB, if the machine has that much. "
    "Look for a list that grows without end, or make it smaller"
)
TOO_DEEP = f"RecursionError: calls nest more than {DEEPEST_CALL} deep, or fill the stack. Use a loop and a list instead"

# The fields: next, end, oldest, chunks, bytes in all chunks, depth of recursion. TAG stands for the alias tag.
DEFINITIONS = f"""
%Arena = type {{ptr, ptr, i64, ptr, i64, i64}}
declare ptr @malloc(i64)
declare void @free(ptr)

define internal void @arena_open(ptr %arena, ptr %chunk) alwaysinline {{
  %end = getelementptr i8, ptr %chunk, i64 {FIRST_CHUNK}
  %with_next = insertvalue %Arena zeroinitializer, ptr %chunk, 0
  %with_end = insertvalue %Arena %with_next, ptr %end, 1
  store %Arena %with_end, ptr %arena
  ret void
}}

define internal void @arena_close(ptr %arena) alwaysinline {{
start:
  %chunks_at = getelementptr %Arena, ptr %arena, i32 0, i32 3
  %newest = load ptr, ptr %chunks_at TAG
  br label %test
test:
  %chunk = phi ptr [%newest, %start], [%older, %drop]
  %none = icmp eq ptr %chunk, null
  br i1 %none, label %done, label %drop
drop:
  %older = load ptr, ptr %chunk
  call void @free(ptr %chunk)
  br label %test
done:
  ret void
}}

; Each new chunk is as large as all before it. Gives null when there is no more.
define internal ptr @arena_grow(ptr %arena, i64 %size) noinline cold {{
  %total_at = getelementptr %Arena, ptr %arena, i32 0, i32 4
  %total = load i64, ptr %total_at TAG
  %usual = call i64 @llvm.umax.i64(i64 %total, i64 {LEAST_CHUNK})
  %allowed = sub i64 {MOST_BYTES}, %total
  %modest = call i64 @llvm.umin.i64(i64 %usual, i64 %allowed)
  %room = call i64 @llvm.umax.i64(i64 %modest, i64 %size)
  %too_much = icmp ugt i64 %room, %allowed
  br i1 %too_much, label %refuse, label %ask
ask:
  %with_link = add i64 %room, 16
  %chunk = call ptr @malloc(i64 %with_link)
  %denied = icmp eq ptr %chunk, null
  br i1 %denied, label %refuse, label %link
link:
  %chunks_at = getelementptr %Arena, ptr %arena, i32 0, i32 3
  %older = load ptr, ptr %chunks_at TAG
  store ptr %older, ptr %chunk
  store ptr %chunk, ptr %chunks_at TAG
  %new_total = add i64 %total, %room
  store i64 %new_total, ptr %total_at TAG
  %first = getelementptr i8, ptr %chunk, i64 16
  %next = getelementptr i8, ptr %first, i64 %size
  store ptr %next, ptr %arena TAG
  %end = getelementptr i8, ptr %first, i64 %room
  %end_at = getelementptr %Arena, ptr %arena, i32 0, i32 1
  store ptr %end, ptr %end_at TAG
  ret ptr %first
refuse:
  ret ptr null
}}

define internal ptr @arena_take(ptr %arena, i64 %count, i64 %item_size) alwaysinline {{
  %few = call i64 @llvm.umin.i64(i64 %count, i64 {MOST_BYTES + 1})
  %bytes = mul i64 %few, %item_size
  %padded = add i64 %bytes, 15
  %size = and i64 %padded, -16
  %first = load ptr, ptr %arena TAG, !nonnull !{{}}
  %end_at = getelementptr %Arena, ptr %arena, i32 0, i32 1
  %end = load ptr, ptr %end_at TAG
  %next = getelementptr i8, ptr %first, i64 %size
  %full = icmp ugt ptr %next, %end
  br i1 %full, label %grow, label %take, !prof !0
take:
  store ptr %next, ptr %arena TAG
  ret ptr %first
grow:
  %grown = call ptr @arena_grow(ptr %arena, i64 %size) TAG
  ret ptr %grown
}}

; An address beyond `next` lies in an earlier chunk, and so counts as the oldest of all.
define internal void @arena_written(ptr %arena, ptr %holder) alwaysinline {{
  %next = load ptr, ptr %arena TAG
  %here = icmp ult ptr %holder, %next
  %address = ptrtoint ptr %holder to i64
  %age = select i1 %here, i64 %address, i64 0
  %oldest_at = getelementptr %Arena, ptr %arena, i32 0, i32 2
  %oldest = load i64, ptr %oldest_at TAG
  %least = call i64 @llvm.umin.i64(i64 %oldest, i64 %age)
  store i64 %least, ptr %oldest_at TAG
  ret void
}}

define internal {{ptr, ptr, i64}} @region_begin(ptr %arena) alwaysinline {{
  %next = load ptr, ptr %arena TAG
  %end_at = getelementptr %Arena, ptr %arena, i32 0, i32 1
  %end = load ptr, ptr %end_at TAG
  %oldest_at = getelementptr %Arena, ptr %arena, i32 0, i32 2
  %oldest = load i64, ptr %oldest_at TAG
  store i64 -1, ptr %oldest_at TAG
  %with_next = insertvalue {{ptr, ptr, i64}} poison, ptr %next, 0
  %with_end = insertvalue {{ptr, ptr, i64}} %with_next, ptr %end, 1
  %mark = insertvalue {{ptr, ptr, i64}} %with_end, i64 %oldest, 2
  ret {{ptr, ptr, i64}} %mark
}}

define internal void @region_leave(ptr %arena, {{ptr, ptr, i64}} %mark) alwaysinline {{
  %before = extractvalue {{ptr, ptr, i64}} %mark, 2
  %oldest_at = getelementptr %Arena, ptr %arena, i32 0, i32 2
  %oldest = load i64, ptr %oldest_at TAG
  %least = call i64 @llvm.umin.i64(i64 %oldest, i64 %before)
  store i64 %least, ptr %oldest_at TAG
  ret void
}}

; The fence keeps LLVM from mixing up two lives of the same bytes, which the alias tags say cannot overlap.
define internal void @region_release(ptr %arena, {{ptr, ptr, i64}} %mark) alwaysinline {{
  %marked = extractvalue {{ptr, ptr, i64}} %mark, 0
  %marked_end = extractvalue {{ptr, ptr, i64}} %mark, 1
  %end_at = getelementptr %Arena, ptr %arena, i32 0, i32 1
  %end = load ptr, ptr %end_at TAG
  %same_chunk = icmp eq ptr %end, %marked_end
  %oldest_at = getelementptr %Arena, ptr %arena, i32 0, i32 2
  %oldest = load i64, ptr %oldest_at TAG
  %start = ptrtoint ptr %marked to i64
  %contained = icmp uge i64 %oldest, %start
  %free = and i1 %same_chunk, %contained
  %next = load ptr, ptr %arena TAG
  %kept = select i1 %free, ptr %marked, ptr %next
  store ptr %kept, ptr %arena TAG
  call void @region_leave(ptr %arena, {{ptr, ptr, i64}} %mark)
  fence syncscope("singlethread") seq_cst
  ret void
}}
"""
DECLARATIONS = {name: f"declare i64 @{name}(i64, i64)" for name in ("llvm.umin.i64", "llvm.umax.i64")}


def size_of(llvm: str) -> str:
    return f"ptrtoint (ptr getelementptr ({llvm}, ptr null, i32 1) to i64)"


def allocate(out: Emitter, llvm: str, count: str = "1") -> str:
    """The address of room for `count` values of an LLVM type."""
    out.allocates = True
    out.garbage += 1
    address = out.emit(f"call ptr @arena_take(ptr %arena, i64 {count}, i64 {size_of(llvm)})")
    out.abort_if(out.emit(f"icmp eq ptr {address}, null"), OUT_OF_MEMORY)
    return address


def clear(out: Emitter, address: str, llvm: str, count: str = "1", alias_class: str | None = None) -> None:
    size = out.emit(f"mul i64 {count}, {size_of(llvm)}")
    out.external("llvm.memset.p0.i64", "void", f"ptr {address}", "i8 0", f"i64 {size}", "i1 false")
    out.block.lines[-1] += out.alias_tag(alias_class)


def copy(out: Emitter, target: str, source: str, size: str | int, alias_class: str | None = None) -> None:
    out.external("llvm.memcpy.p0.p0.i64", "void", f"ptr {target}", f"ptr {source}", f"i64 {size}", "i1 false")
    out.block.lines[-1] += out.alias_tag(alias_class)


def note_written(out: Emitter, holder: str) -> None:
    out.do(f"call void @arena_written(ptr %arena, ptr {holder})")


def change_depth(out: Emitter, step: int) -> None:
    """Count a recursive call. The arena lies in the entry's frame, so the distance to it is the stack in use."""
    tag = out.alias_tag(ALIAS_CLASS)
    address = out.emit("getelementptr %Arena, ptr %arena, i32 0, i32 5")
    depth = out.emit(f"add i64 {out.emit(f'load i64, ptr {address}{tag}')}, {step}")
    if step > 0:
        here = out.emit(f"ptrtoint ptr {out.external('llvm.stacksave.p0', 'ptr')} to i64")
        used = out.emit(f"sub i64 {out.emit('ptrtoint ptr %arena to i64')}, {here}")
        too_many = out.emit(f"icmp sgt i64 {depth}, {DEEPEST_CALL}")
        too_large = out.emit(f"icmp sgt i64 {used}, {MOST_STACK}")
        out.block, going_on = out.fork(out.emit(f"or i1 {too_many}, {too_large}"), rarely=True)
        out.abort(str(number_in(out.unit.reasons, Reason(None, TOO_DEEP))))  # with no place, so it gets the call's
        out.block = going_on
    out.do(f"store i64 {depth}, ptr {address}{tag}")


class Region:
    """Whether it is worth having is known only at its end, so until `release` its instructions are blank."""

    def __init__(self, out: Emitter) -> None:
        self.out = out
        self.garbage_before = out.garbage
        self.is_used = False
        self.is_possible = True
        self.mark = out.new_name()
        out.do(_IfUsed(self, f"{self.mark} = call {{ptr, ptr, i64}} @region_begin(ptr %arena)"))

    def leave(self) -> None:
        """End it, and keep what it has allocated."""
        self.out.do(_IfUsed(self, f"call void @region_leave(ptr %arena, {{ptr, ptr, i64}} {self.mark})"))

    def release(self) -> None:
        """End it. No variable holds anything that it has allocated."""
        self.is_used = self.is_possible and self.out.garbage > self.garbage_before
        self.out.do(_IfUsed(self, f"call void @region_release(ptr %arena, {{ptr, ptr, i64}} {self.mark})"))


class _IfUsed:
    def __init__(self, region: Region, instruction: str) -> None:
        self.region = region
        self.instruction = instruction

    def __str__(self) -> str:
        return self.instruction if self.region.is_used else ""
